import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from face_tracking_ros.errors import InputError
from face_tracking_ros.geometry.mesh import SELLION
from face_tracking_ros.geometry.surface import depth_behind, depth_inside, surface_under
from face_tracking_ros.geometry.wfm import BUILT_IN, format_mesh, load_mesh

TEXT = BUILT_IN.read_text()
MESH = load_mesh()


@pytest.fixture
def load_text(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "mesh.wfm").write_bytes(text.encode(encoding))
        return load_mesh(tmp_path / "mesh.wfm")

    return load


def test_the_built_in_mesh_is_a_face_in_the_head_frame():
    assert MESH.vertices[MESH.vertices_at(SELLION)] == pytest.approx(0)
    assert MESH.pupil_offset(MESH.vertices) == pytest.approx((0, 0.063, 0), abs=1e-6)
    assert MESH.landmarks[MESH.vertices[:, 0].argmax()] in (1, 4)  # the tip of the nose
    assert MESH.landmarks[MESH.vertices[:, 2].argmin()] == 152  # the chin
    assert (MESH.normals(MESH.vertices)[:, 0] > -0.1).all()
    jaw = MESH.animation_units[MESH.animation_names.index("jaw_drop")]
    assert jaw[MESH.vertices_at(152), 2] < -0.01
    assert not jaw[MESH.vertices[:, 2] > -0.03].any()


def test_a_written_mesh_reads_back(load_text):
    again = load_text(format_mesh(MESH, "A copy"))
    assert again.animation_names == MESH.animation_names
    assert (again.triangles == MESH.triangles).all()
    for part in ("vertices", "shape_units", "animation_units"):
        assert getattr(again, part) == pytest.approx(getattr(MESH, part), abs=6e-5)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TEXT.replace("\n", "\r\n"), "utf-8-sig"),
        ("# Linköping\n" + TEXT.replace("\n", " \n\n"), "latin-1"),
        (TEXT.replace("0 ", "0\t"), "utf-8"),
    ],
    ids=["windows", "latin-1", "tabs"],
)
def test_a_file_as_editors_save_it_gives_the_same_mesh(load_text, text, encoding):
    assert load_text(text, encoding).vertices == pytest.approx(MESH.vertices)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "VERTEX list is missing"),
        (TEXT[: TEXT.index("# FACE") - 300].rpartition("\n")[0], "shorter than its count"),
        (TEXT.replace("\n164\n", "\n163\n", 1), "more than its count"),
        (TEXT.replace("\n164\n", "\n1000000\n", 1), "not a whole number from 0 to 1000"),
        (TEXT.replace("\n294\n", "\n295\n0 1 164\n"), "holds 164, not a whole number"),
        (TEXT.replace("0.00 ", "0,00 ", 1), r"line \d+ should hold 3 numbers: '0,00"),
        (TEXT.replace("0.00 ", "nan ", 1), "should hold 3 numbers"),
        (TEXT[: TEXT.index("# LANDMARK")], "do not form a face"),
        (TEXT + "#" * 2_000_000, "larger than the limit"),
    ],
    ids=range(9),
)
def test_a_broken_mesh_is_refused_with_its_cause(load_text, text, cause):
    with pytest.raises(InputError, match=cause):
        load_text(text)


def test_a_missing_mesh_is_named(tmp_path):
    with pytest.raises(InputError, match=r"none\.wfm: No such file"):
        load_mesh(tmp_path / "none.wfm")


@settings(
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.integers(0, len(TEXT)), st.integers(0, 40), st.text("0123456789.-e# \n:A", max_size=6))
def test_damage_gives_a_sound_mesh_or_one_line(load_text, start, length, filling):
    try:
        mesh = load_text(TEXT[:start] + filling + TEXT[start + length :])
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert np.isfinite(mesh.vertices).all()
        assert mesh.triangles.max() < len(mesh.vertices)


@pytest.mark.parametrize(
    ("name", "shapes", "animations"),
    [("candide3", 14, 11), ("candide3_extended", 38, 16), ("candide3_reordered", 38, 14)],
)
def test_real_candide_files_load_into_the_head_frame(data, name, shapes, animations):
    mesh = load_mesh(data / "candide" / f"{name}.wfm")
    assert (len(mesh.shape_names), len(mesh.animation_names)) == (shapes, animations)
    assert (len(mesh.vertices), len(mesh.triangles)) == (113, 184)
    assert mesh.pupil_offset(mesh.vertices) == pytest.approx((0, 0.063, 0), abs=1e-3)


def test_spots_find_their_place_on_the_surface():
    spots = np.random.default_rng(0).uniform(-0.13, 0.13, (300, 2))
    surface, hit = surface_under(spots, MESH.vertices, MESH.triangles)
    assert 50 < hit.sum() < 150
    assert surface.at(MESH.vertices)[:, 1:] == pytest.approx(spots[hit])


def test_the_nose_hides_the_far_cheek_and_not_the_near_one():
    from_the_left = np.array([0.5, 0.75**0.5, 0])
    beside_the_nose = MESH.vertices[MESH.vertices_at(203, 423)]
    far, near = depth_behind(beside_the_nose, MESH.vertices, MESH.triangles, from_the_left)
    assert far > 0.005 > near


def test_distance_inside_the_silhouette_is_zero_at_the_chin():
    points = MESH.vertices[MESH.vertices_at(152, 4)]
    chin, nose = depth_inside(points, MESH.vertices, np.array([1.0, 0, 0]))
    assert chin == pytest.approx(0, abs=1e-6)
    assert 0.05 < nose < 0.07
