import numpy as np
import pytest

from golf_envs.core.layout import Field, Layout

LAYOUT = Layout([Field("grid", (2, 2), 3, ""), Field("yards", (), 50, "", unit=10)])
SEEN = np.array([0, 1, 2, 3, 37], np.int16)


def test_the_space_and_the_decoder_follow_the_table():
    fields = LAYOUT.decode(SEEN)
    assert LAYOUT.space().nvec.tolist() == [4, 4, 4, 4, 51]
    assert (fields.grid.tolist(), fields["yards"]) == ([[0, 1], [2, 3]], 370)
    assert LAYOUT.decode([SEEN] * 3).grid.shape == (3, 2, 2)
    assert LAYOUT.decode(np.empty((0, 5))).yards.shape == (0,)
    with pytest.raises(AttributeError, match="the fields are grid, yards"):
        fields.yard  # noqa: B018


def test_any_numeric_form_of_an_observation_is_read():
    batch = np.array([SEEN, SEEN])
    forms = [batch.tolist(), np.asfortranarray(batch), np.broadcast_to(SEEN, (2, 5))]
    for form in (*forms, *(batch.astype(kind) for kind in ("u1", ">i2", "i8", "f2", "f4"))):
        checked = LAYOUT.checked(form)
        assert (checked.dtype, checked.flags.carray) == (np.int16, True)
        assert (checked == batch).all()


@pytest.mark.parametrize("value", [51, -1, 65_536 + 37, 0.5, np.nan, np.inf])
def test_a_value_outside_the_space_is_named(value):
    with pytest.raises(ValueError, match=r"observation 1 has .* at index 4 \(yards\)"):
        LAYOUT.checked([SEEN, [0, 0, 0, 0, value]])


@pytest.mark.parametrize("seen", [SEEN[1:], SEEN[None, None], 3, None, "seen", {"a": 1, "b": 2}])
def test_anything_else_is_refused(seen):
    with pytest.raises((TypeError, ValueError), match="observation"):
        LAYOUT.decode(seen)
