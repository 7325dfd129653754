from tests.support.api import answer, item, refusal


def test_an_export_imported_into_an_empty_project_gives_the_same_figures(demur, server, database):
    api = server.api()
    api.add_items(item("g", "Golden?"))
    api.add_runs(
        *(refusal(n) for n in range(9)), refusal("g", "Golden?"), answer("a", retry_of="0")
    )
    for verdict in ("true_refusal", "true_refusal", "false_refusal"):
        api.label(api.lease(), verdict)
    demur("export", "--output", "all.jsonl", "--server", server.url)
    for project, where in (("a", ["--database", database]), ("b", ["--server", server.url])):
        command = ["import", "all.jsonl", "--project", project, *where]
        assert "11 runs stored, 0 duplicate, 1 matched" in demur(*command).stdout
        assert "0 runs stored, 11 duplicate" in demur(*command).stdout
        assert api.metrics(project=project) == api.metrics()

    api.add_runs(answer("3"), project="c")
    clash = demur("import", "all.jsonl", "--project", "c", "--server", server.url)
    assert (clash.exit_code, api.ids(project="c")) == (2, ["3"])

    demur("export", "--format", "csv", "--output", "all.csv", "--server", server.url)
    demur("import", "all.csv", "--project", "d", "--server", server.url)
    assert api.metrics(project="d")["outcomes"] == api.metrics()["outcomes"]
