"""A 12 m beam on rollers."""

import numpy as np
import pytest

G = 9810.0  # mm/s²
HEAVY = {"code": "I", "height": 440, "width": 410, "flange": 54, "web": 26, "radius": 15, "length": 12000}


def ways(run, speed=1000):
    return {f"{way}.{key}": value for way in ("first", "second") for key, value in (("run", run), ("speed", speed))}


def travel(plant):
    """Up to 1 m/s at 1 m/s² and down again, which is 10 m of the rollers' surface. It crosses to the second way."""
    return np.vstack([plant.track("beam", 10, ways(True)), plant.track("beam", 1.2, ways(False))])


def test_travel(scene, compare):
    plant = scene("beam")
    assert plant.parts[0].mass == pytest.approx(1400, rel=0.01)
    track = travel(plant)
    compare(
        "A 1.4 t beam travels 10 m, from one way to the next", "The rollers' surface", 1e4, track[-1, 0], "mm", by=1
    )
    ends = [abs(1000 * (plant.world_pose("beam") @ (x, 0, 0, 1))[1]) for x in (-6, 6)]
    compare("Its drift sideways, at the worse end", "None", 0, max(ends), "mm", by=2)


@pytest.mark.long
def test_heavy_beam(scene, compare):
    plant = scene("beam", section=HEAVY, rest=205)
    assert plant.parts[0].mass == pytest.approx(5000, rel=0.01)
    track = travel(plant)
    compare("A 5 t beam travels 10 m on rollers of 20 kg", "The rollers' surface", 1e4, track[-1, 0], "mm", by=1)
    compare("Its greatest rise or sag on the way", "None", 0, abs(track[:, 2] - 205).max(), "mm", by=0.1)


def test_rollers_too_quick(scene, compare):
    way = scene("beam", acceleration=10000).track("beam", 1, ways(True))[-1, 0]
    slip = 1000**2 / 2 * (1 / (0.3 * G) - 1 / 10000)
    compare("Its slip on rollers that reach 1 m/s at 10 m/s²", "v² / 2 (1 / μ g - 1 / a)", slip, 950 - way, "mm")


def test_against_a_stop(scene, compare):
    plant = scene("beam-and-stop")
    plant.run(2.5, ways(True, 200))
    forces = []
    for _ in range(100):
        plant.advance()
        forces.append(-plant.values["buffer.force"])
    assert plant.values["first.velocity"] == pytest.approx(200, rel=0.01)
    compare(
        "Its push on a stop, with the rollers slipping", "μ m g", 0.3 * 9.81 * plant.parts[0].mass, np.mean(forces), "N"
    )
    compare("Its place at the stop", "The stop's face", 300, plant.at("beam")[0], "mm", by=0.1)


def test_heavy_on_light(scene, compare):
    plant = scene("pallet")
    plant.run(1)
    off = np.linalg.norm(plant.at("load") - (0, 0, 270))
    compare("A load of 1 t settles on a loose board of 20 kg", "No sinking or creep", 0, off, "mm", by=0.1)


@pytest.mark.long
def test_tipping(scene, compare):
    """It is conveyed gently for 100 mm, and left near the last roller. Where it tips is found by halving."""
    stays, tips = -8.0, 8.0
    for _ in range(4):
        overhang = (stays + tips) / 2
        plant = scene("beam", start=19400 + overhang, acceleration=100)  # harder braking would pitch it forward
        plant.run(1, {"second.run": True, "second.speed": 100})
        plant.run(2.5, {"second.run": False})
        assert plant.at("beam")[0] == pytest.approx(19500 + overhang, abs=1)
        stays, tips = (stays, overhang) if np.degrees(-plant.world_pose("beam")[2, 0]) > 0.05 else (overhang, tips)
    assert stays > -8
    assert tips < 8
    compare("How far its centre is past the last roller when it tips", "Right above it", 0, tips, "mm", by=5)
