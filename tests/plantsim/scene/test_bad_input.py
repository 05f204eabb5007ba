import copy
import json
import random

import pytest
import yaml

from plantsim import InputError, check

NODE = "nodes:\n- name: a\n  "  # what follows stands in line 4
SHAPE = NODE + "shapes:\n  - "  # and here in line 5


def doubling(first, later, count):
    return first + "".join(later.format(k=k, before=k - 1) for k in range(1, count))


CASES = [
    (NODE + "postion: [0, 0, 0]", 4, "no key 'postion'; did you mean 'position'"),
    (NODE + "mass: -1", 4, "mass: must be greater than 0"),
    (NODE + "mass: .nan", 4, "not NaN"),
    (NODE + "mass: NaN", 4, "not NaN"),
    (NODE + "mass: 1e999", 4, "finite"),
    (NODE + "mass: 1e-320", 4, "mass: must be greater"),
    (NODE + "mass: " + "9" * 5000, 4, "finite"),
    (NODE + "mass: true", 4, "must be a number"),
    (NODE + "mass: 1,500", 4, "decimal comma or a thousands comma"),
    (NODE + "mass: 1\n  Mass: 2", 5, "given twice"),
    (NODE + "position:\n  - 0\n  - -.inf\n  - 0", 6, "finite"),
    (NODE + "position: [0, 1,5, 0]", 4, "decimals are written with a point"),
    (NODE + "position: [1e9, 0, 0]", 4, "beyond the limit"),
    (NODE + "material: stel", 4, "did you mean 'steel'"),
    (NODE + "color: #aabbcc", 4, "with the quotes"),
    (NODE + "inertia: [1, 1, 5]", 4, "no body has these moments"),
    (NODE + "inertia: [1, 1, 1]", 3, "need a 'mass'"),
    (NODE + "free: true", 3, "needs 'shapes' or a 'mass'"),
    (NODE + "joint: prismatic", 4, "needs an 'axis'"),
    (NODE + "joint:\n    type: revolute\n    axis: [0, 0, 0]", 6, "a direction cannot"),
    (NODE + "joint: {type: revolute, axis: [0, 0, 1], limits: [5, 1]}", 4, "lower value"),
    (NODE + "children: {name: b}", 4, "must be a list"),
    (NODE + "children: [{name: a}]", 4, "already"),
    (NODE + "include: missing.yaml", 4, "no such file"),
    (NODE + "include: parts/roler-way", 4, "did you mean 'parts/roller-way'"),
    (NODE + "include: main.yaml", 4, "loop: main.yaml -> main.yaml"),
    (NODE + "include: parts/roller-way\n  with: {cont: 3}", 5, "did you mean 'count'"),
    (NODE + "repeat: 1e9", 4, "over 10,000 nodes"),
    (NODE + "repeat: 2.5", 4, "integer"),
    (NODE + "repeat: 9000\n  children: [{name: b$i-$j, repeat: {count: 9000, index: j}}]", 5, "over 10,000 nodes"),
    (NODE + "repeat: 9000\n  children: [&z {repeat: 0}" + ", *z" * 9000 + "]", 5, "over 1,000,000 values"),
    (NODE + "mass: $wieght", 4, "no parameter 'wieght'"),
    (NODE + "mass: $(1 / 0)", 4, "division by zero"),
    (NODE + "mass: $(9 ** 9 ** 9)", 4, "range"),
    (NODE + "mass: $(open(1))", 4, "no function 'open'"),
    (NODE + "mass: $(a.b)", 4, "only numbers"),
    (NODE + "mass: $(1if 1 else 2)", 4, "not an arithmetic"),
    (NODE + "mass: $(" + "-" * 495 + "1)", 4, "nested too deeply"),
    (NODE + "mass: !!python/name:os.name", 4, "plain data"),
    (NODE + "mass: [1\n  free: true", 5, "not valid YAML"),
    (NODE + "mass: \x07", 4, "control characters"),
    ("nodes:\n\t- name: a", 3, "tab"),
    (SHAPE + "position: [0, 0, 0]\n    mesh: gone.stl", 6, "'gone.stl' is missing"),
    (SHAPE + "box: [1, 0, 1]", 5, "greater than 0"),
    (SHAPE + "{box: [1, 1, 1], sphere: 1}", 5, "exactly one"),
    (SHAPE + "hull: []", 5, "four points"),
    (SHAPE + "section: {code: I, height: 10, width: 10, flange: 5, web: 1, length: 9}", 5, "too thick"),
    (NODE + "shapes: [" + "sphere: 1, " * 2001 + "]", 4, "at most 2,000 shapes"),
    (NODE + "shapes: [" + "box: [1, 1, 1], " * 150 + "]", 3, "pairs of this node's shapes overlap"),
    (SHAPE + "sphere: 1\n  repeat: 300\nmust_not_touch: [[b_287, parts]]", 7, "did you mean 'a_287'"),
    ("name:\xa0cell\nunits: mm", 2, "no-break space"),
    ('name: "a\\nb"', 2, "on one line"),
    ("units: cm", 2, "'mm', 'm' or 'inch'"),
    ("step: 0.003", 2, "whole number of steps"),
    ("parameters: {roller-pitch: 1}", 2, "cannot follow a"),
    ("materials:\n  steel: {friction: 0,3}", 3, "decimal point"),
    ("devices:\n- {name: x, type: axis, joint: rom}", 3, "no node 'rom'"),
    ("aliases:\n  go: x.setpoint", 3, "no signal 'x.setpoint'"),
    (SHAPE + "sphere: 1\nmust_not_touch:\n- [a, b]", 7, "no node 'b'"),
    (SHAPE + "sphere: 1\nmust_not_touch:\n- [a, a]", 7, "nothing would be watched"),
    (SHAPE + "sphere: 1\n  repeat: 400\nmust_not_touch:\n- [a*, a*]", 8, "over 100,000 pairs"),
    ("name: a\n---\nname: b", 3, "second YAML document"),
    ("nodes: &a [*a]", 2, "no anchor"),
    ("nodes: " + "[" * 100_000, 2, "nest"),
    ("nodes: " + "[" * 102 + "]" * 102, 2, "nest"),
    (doubling("a0: &a0 [x, x]", "\na{k}: &a{k} [*a{before}, *a{before}]", 60), 18, "over 500,000 values"),
    (doubling("parameters:\n  p0: [1, 1]", "\n  p{k}: [$p{before}, $p{before}]", 60), 20, "over 1,000,000 values"),
    (doubling("parameters:\n  p0: xx", "\n  p{k}: $p{before}$p{before}", 60), 11, "at most 500 characters"),
]


@pytest.mark.parametrize(("text", "line", "words"), CASES, ids=[words for _, _, words in CASES])
def test_a_fault_is_named_with_its_line(scene_file, text, line, words):
    path = scene_file(text)
    with pytest.raises(InputError, match=words) as caught:
        check(path)
    assert (caught.value.path, caught.value.line) == (str(path), line)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("format: 2\nnew_key: 1", "has format 2; this version reads format 1"),
        ("", "'format' is missing"),
        ("[]", "a map"),
    ],
)
def test_the_format_is_checked_first(tmp_path, text, words):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=f"a.yaml:1: .*{words}"):
        check(tmp_path / "a.yaml")


def test_a_fault_in_an_included_file_names_both_places(scene_file):
    with pytest.raises(InputError, match=r"roller-way.yaml:\d+: .*pitch.* \(included from .*main.yaml:4\)"):
        check(scene_file(NODE + "include: parts/roller-way\n  with: {pitch: wide}"))


def test_a_damaged_mesh_names_both_places(scene_file, tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 x 0")
    with pytest.raises(InputError, match=r"main.yaml:5: .*a.obj:2: "):
        check(scene_file(SHAPE + "mesh: a.obj"))


@pytest.mark.parametrize(
    ("count", "files", "words"),
    [(1, 20, "nested more than 16"), (90, 10, "over 10,000 nodes")],
)
def test_includes_are_bounded(scene_file, count, files, words):
    text = "nodes: [{{name: n, repeat: {}, include: f{}}}]"
    chain = {f"f{k}": text.format(count, k + 1) for k in range(files)}
    with pytest.raises(InputError, match=words):
        check(scene_file(text.format(count, 0), **chain, **{f"f{files}": ""}))


VALID = """
format: 1
name: cell
units: mm
step: 0.001
gravity: [0, 0, -9.81]
parameters: {size: 100, travel: [0, 500]}
materials: {wood: {density: 500, friction: 0.4}}
nodes:
  - name: base
    frame: world
    rotation: [0, 0, 30]
    color: "#112233"
    shapes: [{box: [$size, 100, 10]}, {cylinder: [20, 50], position: [0, 0, 5]}]
    children:
      - name: ram
        joint: {type: prismatic, axis: [1, 0, 0], limits: $travel, start: 5, max_force: 100}
        mass: 2
        centre: [0, 0, 1]
        inertia: [1, 1, 1]
        shapes: [{mesh: a.obj, units: m, scale: 0.1}]
        collision: [{hull: [[0, 0, 0], [9, 0, 0], [0, 9, 0], [0, 0, 9]]}]
        visual:
          - {mesh: a.obj, scale: [1, 2, 3], color: "#11223380", shown: true}
          - {group: [{span: [$travel, [0, 9], [0, "$(travel[1])"]]}], repeat: {count: 2, step: [9, 0, 0]}}
  - name: bar_$k
    repeat: {count: 2, index: k, step: [0, 200, 0]}
    free: true
    material: wood
    shapes: [{section: {code: I, height: 80, width: 40, flange: 5, web: 4, radius: 5, length: $(size * 2)}}]
  - {name: way, include: parts/roller-way, with: {count: 1}}
devices:
  - {name: x, type: axis, joint: ram}
  - {name: eye, type: light_barrier, from: [0, 0, 0], to: [0, 100, 0]}
aliases: {go: x.setpoint}
views: {near: {eye: [0, 0, 900], target: [0, 9, 0]}}
must_not_touch: [[ram, [way_*, parts]]]
"""
ODD = [
    None,
    True,
    0,
    -1,
    1e-300,
    1e-3,
    1e7,
    1e11,
    1e300,
    float("nan"),
    "",
    " ",
    "x",
    "*",
    "$",
    "$travel",
    "$size",
    "\0",
]
ODD += ["..", "self", "ram", [], [[]], [None], [0, 0], [0, 0, 0], [1e7] * 3, {}, {"": None}, {"name": "z"}, "é" * 300]


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@pytest.mark.filterwarnings("error")
def test_a_mutated_scene_is_read_or_refused(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3")
    rng, valid, path, accepted = random.Random(0), yaml.safe_load(VALID), tmp_path / "a.yaml", 0
    for trial in range(500):
        scene = copy.deepcopy(valid)
        places = list(slots(scene))
        (owner, key), (other, other_key) = rng.sample(places, 2)
        if trial % 5 == 0:
            del owner[key]
        else:
            owner[key] = copy.deepcopy(other[other_key] if trial % 5 == 1 else rng.choice(ODD))
        at = rng.randrange(len(VALID))
        mistyped = VALID[:at] + rng.choice("\n\t :,-[]{}&*!$#'%") + VALID[at + rng.randrange(3) :]
        path.write_text(mistyped if trial % 5 == 2 else json.dumps(scene, indent=1), encoding="utf-8")
        try:
            json.dumps(check(path), allow_nan=False)
            accepted += 1
        except InputError as error:
            assert error.path and error.line, error
    assert 30 < accepted < 300  # both outcomes are exercised
