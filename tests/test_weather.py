import numpy as np
import pandas as pd
import pvlib
import pytest
from pytest import approx

from causal_engine import BadInput, Study
from causal_engine.building.climate import climate_of, climate_of_epw
from causal_engine.building.starter import CLIMATES, climate_from
from causal_engine.building.sun import diffuse_parts, sun_positions
from causal_engine.building.weather import epw_text, read_epw


@pytest.fixture(scope="module")
def lines(epw_files):
    return epw_files["usa_il_chicago"].read_text(encoding="latin-1").splitlines()


def epw(lines, ending="\n"):
    return ending.join(lines).encode()


def with_cell(lines, line, column, value):
    cells = lines[line].split(",")
    cells[column] = value
    return [*lines[:line], ",".join(cells), *lines[line + 1 :]]


def with_column(lines, column, value, hours=8760):
    rows = [line.split(",") for line in lines[8 : 8 + hours]]
    changed = [",".join([*cells[:column], value, *cells[column + 1 :]]) for cells in rows]
    return [*lines[:8], *changed, *lines[8 + hours :]]


def test_the_hours_are_those_that_pvlib_reads(epw_files):
    weather, (hours, site) = (
        read_epw(epw_files["usa_fl_miami"].read_bytes()),
        pvlib.iotools.read_epw(epw_files["usa_fl_miami"]),
    )
    ours = (
        weather.temperature,
        weather.direct,
        weather.diffuse,
        weather.wind_speed,
        weather.humidity,
        weather.infrared,
    )
    theirs = hours[["temp_air", "dni", "dhi", "wind_speed", "relative_humidity", "ghi_infrared"]]
    assert np.allclose(np.column_stack(ours), theirs)
    assert (weather.name, weather.latitude, weather.time_zone) == (site["city"], site["latitude"], site["TZ"])


def test_periods_cover_the_year_and_keep_its_mean(lines):
    weather = read_epw(epw(lines))
    profiles = climate_of(weather).profiles
    assert profiles["hours"].sum() == 8760
    assert profiles["air"] @ profiles["hours"] / 8760 == approx(weather.temperature.mean())


@pytest.mark.parametrize("place", [(42, -87.9, -6), (-33.9, 151.2, 10), (1.4, 104, 8), (69.7, 18.9, 1)])
def test_the_sun_is_where_pvlib_puts_it(place):
    times = pd.date_range("2001-01-01 00:30", periods=8760, freq="h", tz="UTC") - pd.Timedelta(hours=place[2])
    theirs = pvlib.solarposition.spa_python(times, *place[:2])
    altitude, azimuth = np.degrees(sun_positions(*place))
    assert np.abs(altitude - theirs["elevation"]).max() < 0.02
    assert (np.abs((azimuth - theirs["azimuth"] + 180) % 360 - 180) * np.cos(np.radians(altitude))).max() < 0.02


def test_diffuse_light_on_a_wall_is_pvlibs_perez(lines):
    weather = read_epw(epw(lines))
    altitude, azimuth = weather.sun_positions()
    around_sun, dome, horizon = diffuse_parts(weather.direct, weather.diffuse, altitude)
    ours = around_sun * (-np.cos(altitude) * np.cos(azimuth)).clip(0) + dome / 2 + horizon
    zenith, lit = 90 - np.degrees(altitude), (altitude > 0) & (weather.diffuse > 0)
    light = weather.diffuse, weather.direct, pvlib.irradiance.get_extra_radiation(np.arange(8760) // 24 + 1)
    theirs = pvlib.irradiance.perez(
        90, 180, *light, zenith, np.degrees(azimuth), pvlib.atmosphere.get_relative_airmass(zenith)
    )
    assert np.abs(ours - theirs)[lit].sum() < 0.001 * theirs[lit].sum()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
def test_a_sites_name_keeps_its_letters(lines, encoding):
    assert read_epw("\n".join(with_cell(lines, 0, 1, '"São Paulo, Süd"')).encode(encoding)).name == "São Paulo, Süd"


def test_named_climates_are_their_packaged_files(epw_files):
    for name in CLIMATES:
        (file,) = (path for key, path in epw_files.items() if key.endswith(name.replace(" ", "_")))
        named, read = climate_from(name.title()), climate_from(file)
        assert named.identity == read.identity
        assert np.abs(named.sky - read.sky).sum() < 0.01 * np.abs(read.sky).sum()
    with pytest.raises(BadInput, match=r"'Atlantis' is no file and no named climate.*miami"):
        Study.starter("Atlantis")


def test_a_leap_day_and_other_ways_of_saving_change_nothing(lines):
    march = 8 + 59 * 24
    leap_day = [line.replace(",2,28,", ",2,29,", 1) for line in lines[march - 24 : march]]
    expected = climate_of_epw(epw(lines)).identity
    for content in (
        epw([*lines[:march], *leap_day, *lines[march:]]),
        b"\xef\xbb\xbf" + epw([*lines, "", ",,,"], "\r\n"),
        epw_text(read_epw(epw(lines))).encode(),
    ):
        assert climate_of_epw(content).identity == expected


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda lines: lines[:5000], "4,992 different hours"),
        (lambda lines: [*lines[:-1], lines[-2]], "8,759 different hours"),
        (
            lambda lines: with_cell(lines, 107, 6, "99.9"),
            "dry-bulb temperature for 1 hours, first in month 1, day 5, hour 4",
        ),
        (lambda lines: with_cell(lines, 20, 14, "9999"), "direct radiation"),
        (lambda lines: with_cell(lines, 20, 15, "cloudy"), "diffuse radiation.*'cloudy'"),
        (lambda lines: with_cell(lines, 0, 6, "north"), "damaged"),
        (lambda lines: with_cell(lines, 0, 6, "420"), "impossible latitude"),
        (lambda lines: [line.replace(",", ";") for line in lines], "comma-separated LOCATION"),
        (lambda lines: [], "LOCATION"),
        (lambda lines: lines[:8], "0 different hours"),
        (lambda lines: [lines[0], *lines[8:]], "DATA PERIODS"),
        (lambda lines: with_cell(lines, 0, 6, "41,98"), "damaged: its first line"),
        (lambda lines: with_cell(lines, 20, 6, "-3,2"), "line 21 has 36 values, not 35"),
        (lambda lines: [*lines[:-1], lines[-1][:70]], "line 8,768 has"),
        (lambda lines: with_cell(lines, 20, 2, "32"), "line 21 has '1,32,13' for a month"),
        (lambda lines: with_cell(lines, 0, 7, "87.92"), "daylight at night"),
        (lambda lines: with_column(with_column(lines, 14, "0", 240), 15, "0", 240), "no radiation at all on 10 days"),
    ],
)
def test_gaps_and_damage_are_named(lines, edit, message):
    with pytest.raises(BadInput, match=message):
        read_epw(epw(edit(lines)))


def test_real_files(shared):
    assert read_epw((shared / "epw" / "mannheim_latin1.epw").read_bytes()).latitude == approx(49.5, abs=0.1)
    assert "Chicago" not in Study.starter(shared / "epw" / "munich.epw").climate
    with pytest.raises(BadInput, match="216 different hours"):
        read_epw((shared / "epw" / "aachen_10_days.epw").read_bytes())
