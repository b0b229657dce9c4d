"""The two commands that need no database."""

import pandas as pd

from localisation.environment.simulation import simulate


def test_evaluate_on_real_walks(install, datasets):
    site, given = install(), ["evaluate", datasets / "shib", "--out=out", "--protocol"]
    assert "0 PD participants" in site.run(*given, "all-hc", "--method", "rf", status=1)
    site.run(*given, "all-but-one", "--method", "early-lda", "rssi-knn", "--gateways", "3")
    rooms = pd.read_csv(site.folder / "out" / "rooms.csv")
    assert rooms.groupby("method").fold.nunique().to_dict() == {"early-lda": 5, "rssi-knn": 5}
    assert rooms.groupby("method").f1.mean().between(0.85, 1).all()
    assert "<svg" in (site.folder / "out" / "report.html").read_text()
    assert not site.data.exists()


def test_environment_on_a_users_file(install):
    site, readings = install(), simulate(series=6)
    readings = readings[readings.tag.str[1:].astype(int) % 3 == 0]
    readings.loc[readings.series == "hall-006", "environment"] = ""
    readings.to_csv(site.folder / "readings.csv", index=False, sep=";", decimal=",")
    assert "35th percentile" in site.run("environment", "readings.csv", "--out", "out")
    assert set(pd.read_csv(site.folder / "out" / "predictions.csv").series) == {"hall-006"}
    assert not site.data.exists()
