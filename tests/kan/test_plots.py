import pytest

from kanlp import KAN, KanlpError
from kanlp.kan import plot_losses


def curves(figure):
    return [line for line in figure.axes[0].lines if len(line.get_xdata()) > 2]


def test_each_edge_is_drawn_and_faded_by_importance(sparse):
    alphas = [line.get_alpha() for line in curves(sparse.plot())]
    scores = [score for edges in sparse.importance().edges for score in edges.flatten().tolist()]
    assert [alpha > 0.5 for alpha in alphas] == [score > 0.3 for score in scores]


def test_fixed_edges_are_named_and_names_stay_text(motley, tmp_path):
    figure = motley[0].plot(tmp_path / "network.png", names=["$\\broken{$", "b", "c", "unused"])
    texts = {text.get_text() for text in figure.axes[0].texts}
    assert {"$\\broken{$", "sin", "tanh", "0,1,2"} <= texts and not {"unused", "0,1,0"} & texts
    assert (tmp_path / "network.png").read_bytes().startswith(b"\x89PNG")


def test_a_large_network_says_what_it_leaves_out():
    figure = KAN([50, 20]).plot()
    assert len(curves(figure)) == 24
    assert "976 more edges are not shown" in {text.get_text() for text in figure.axes[0].texts}


def test_losses(toy, tmp_path):
    history = KAN([2, 2, 1]).fit(*toy, steps=5)
    (line,) = curves(plot_losses({"run": history}, tmp_path / "loss.svg"))
    assert list(line.get_ydata()) == history.loss
    with pytest.raises(KanlpError, match="picture's format"):
        plot_losses({"run": history}, tmp_path / "loss.csv")
