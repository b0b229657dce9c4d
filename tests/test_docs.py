import re
from pathlib import Path

PAGE = Path(__file__).parents[1] / "docs" / "python.md"


def test_the_python_examples_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = {}
    for code in re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL):
        if file := re.match(r"# (\w+\.py)\n", code):
            Path(file[1]).write_text(code)
        else:
            exec(code, made)
    assert len(made["walks"]) > 5
    assert made["scores"]["f1"] > 0.8
    assert set(made["advice"].smallest) <= set(made["home"].gateways)
    assert made["f1"]["nearest.py", ""] > 0.7
    corridor, hall = made["in_hall"].groupby("environment").probability.mean()
    assert corridor < 0.5 < hall
