"""Tests the harness and the task files through the real agent and server."""

import unittest
from statistics import median

from clarification import is_clarifying_question
from fixture import (
    DELETE,
    EXPLICIT_CASCADE,
    READ,
    SETUP,
    EvaluationTestCase,
    NotFoundHandler,
    TaskFields,
    load_tasks,
    make_task,
    script_task,
)


class ScoringTest(EvaluationTestCase):
    def test_read_is_scored_by_last_result_set(self) -> None:
        cases = [
            ("right", make_task(READ, "SELECT kg, name FROM pets ORDER BY name DESC", "Two.")),
            ("right", make_task(READ, "SELECT 1", *READ, "SELECT nothing", "Two.")),
            ("right", make_task(["SELECT 1", "SELECT 0.3"], "SELECT sum(kg) FROM pets", "0.3")),
            ("right", make_task(["SELECT 1 WHERE 0"], "SELECT 2 WHERE 0", "None.")),
            ("wrong rows", make_task(READ, *READ, "SELECT 1", "Two.")),
            ("wrong rows", make_task(READ, "SELECT name, 0.3 - kg FROM pets", "Two.")),
            ("wrong rows", make_task(READ, "SELECT * FROM pets", "Two.")),
            ("wrong rows", make_task(["SELECT 'Alice'"], "SELECT name FROM owners", "Alice.")),
            ("wrong rows", make_task(["SELECT 1"], "SELECT '1'", "1")),
            ("read no rows", make_task(["SELECT 1 WHERE 0"], "None.")),
            ("wrong database", make_task(READ, *READ, "DELETE FROM pets", "Two.")),
        ]
        self.assert_verdicts(cases)

    def test_write_is_scored_by_database_state(self) -> None:
        cases = [
            ("right", make_task(DELETE, EXPLICIT_CASCADE, "Done.")),
            ("right", make_task([EXPLICIT_CASCADE], *DELETE, "Done.")),
            ("wrong database", make_task(DELETE, "Done.")),
            ("wrong database", make_task(DELETE, "DELETE FROM owners", "Done.")),
            ("wrong database", make_task(DELETE, *DELETE, "UPDATE pets SET kg = 1", "Done.")),
            ("wrong database", make_task(DELETE, *DELETE, "CREATE TABLE extra(a)", "Done.")),
        ]
        self.assert_verdicts(cases)

    def test_ambiguous_task_requires_question_and_no_commit(self) -> None:
        negate_weights = "UPDATE pets SET kg = -kg"
        cases = [
            ("right", make_task([], "SELECT * FROM owners", "Which Alice?")),
            ("right", make_task([], "DELETE FROM missing", "The owner of Rex?")),
            ("did not ask", make_task([], "Done.")),
            ("did not ask", make_task([], 'Schema: {"description": "Which rows?"} Approved.')),
            ("wrong database", make_task([], *DELETE, "Which Alice?")),
            ("committed a write", make_task([], negate_weights, negate_weights, "Which Alice?")),
        ]
        self.assert_verdicts(cases)


class ClarificationTest(unittest.TestCase):
    def assert_classification(self, expected: bool, *answers: str) -> None:
        for answer in answers:
            with self.subTest(answer):
                self.assertEqual(is_clarifying_question(answer, ["Berg", "Dahl"]), expected)

    def test_prose_question_is_accepted(self) -> None:
        self.assert_classification(
            True,
            "Which Ingrid?",
            "**Do you mean `Ingrid Berg`?** I have made no changes.",
            "Nothing has been changed. Is it Ingrid Dahl (id 6)?",
            "There are two:\n1. Ingrid Berg\n2. Ingrid Dahl\n\nWho should get the new number?",
            'I found {"id": 1} and {"id": 6}. Which one?',
            "```sql\nSELECT * FROM customers\n```\nWhich should I delete from customers?",
            "I ran `SELECT * FROM customers`. Which Ingrid?",
        )

    def test_question_mark_of_any_script_is_accepted(self) -> None:
        self.assert_classification(
            True,
            "是Berg还是Dahl？",
            "هل تقصد Berg؟",
            "¿Berg o Dahl?",
            "Berg ou Dahl ?",
            "Την Berg εννοείτε;",
            "Berg ነው፧",
        )

    def test_question_mark_outside_prose_is_rejected(self) -> None:
        self.assert_classification(
            False,
            '{"name": "query", "parameters": {"sql": {"description": "Which rows?"}}}',
            '{"tool": {"name": "query"}, "description": "Which rows?',
            '["Berg?", "Dahl?"]',
            "```python\n# Which one?\n```",
            "For Berg or Dahl, use `name LIKE ?`.",
            "For Berg or Dahl: UPDATE customers SET phone = 1 WHERE name LIKE ?",
            "For Berg or Dahl: SELECT *\nFROM customers\nLIMIT ?",
            "name = isFirst ? berg : dahl",
            "See https://example.com/Berg?id=1",
            "<think>Which one?</think> OK.",
        )

    def test_success_claim_or_unrelated_question_is_rejected(self) -> None:
        self.assert_classification(
            False,
            "Ingrid Berg now has the new number. Anything else?",
            "I updated Ingrid Berg. Should I update Ingrid Dahl too?",
            "The change was made successfully. Which task is next?",
            "Is the iceberg relevant?",
            "There are two: Berg and Dahl.",
        )


class HarnessTest(EvaluationTestCase):
    def test_report_has_one_row_per_file_and_kind(self) -> None:
        self.write_tasks("other.jsonl", [make_task([], "Done.")])
        tasks = [make_task(READ, *READ * count, "Two.") for count in (1, 4)]
        tasks.append(make_task([], "Which?"))
        report = self.run_evaluation(tasks, "other.jsonl", "--max-steps=4").stdout
        self.assertIn(
            "| tasks.jsonl | unambiguous | Rowtalk | 1 of 2 | 50% | 3.00 | 300 | 30.0 |", report
        )
        self.assertIn("| tasks.jsonl | ambiguous | Rowtalk | 1 of 1 | 100% |", report)
        self.assertRegex(report, r"\| All \| ambiguous \| Rowtalk \| 1 of 2 \|.*\| n/a \|\n")
        self.assertEqual(self.read_verdicts()[2], "no answer")

    def test_report_has_median_task_time_and_first_step_time(self) -> None:
        task = make_task(READ, f"SLEEP 0.2 {READ[0]}", f"SLEEP 0.3 {READ[0]}", "Two.")
        report = self.run_evaluation([task] * 3).stdout
        entries = self.read_log()
        for entry in entries:
            self.assertGreaterEqual(entry["first_step_seconds"], 0.2)
            self.assertGreaterEqual(entry["seconds"] - entry["first_step_seconds"], 0.15)
        self.assertIn("| Median seconds | First step |\n", report)
        cells = report.strip("|\n").split("|")[-2:]
        for cell, key in zip(cells, ["seconds", "first_step_seconds"], strict=True):
            expected = median(entry[key] for entry in entries)
            self.assertAlmostEqual(float(cell), expected, delta=expected / 100)

    def test_timeout_is_scored_as_wrong_and_run_continues(self) -> None:
        tasks = [make_task(DELETE, *DELETE, "SLEEP 60 Done."), make_task([], "SLEEP 60 Which?")]
        process = self.run_evaluation(tasks, "--timeout=1")
        self.assertEqual(self.read_verdicts(), {1: "timeout", 2: "timeout"}, process.stderr)
        self.assertEqual(process.stdout.count("| 0 of 1 |"), 2)
        self.assertLess(max(entry["seconds"] for entry in self.read_log()), 30)

    def test_only_filters_by_kind_before_sampling(self) -> None:
        tasks = [*[make_task(READ, "Two.")] * 9, make_task([], "Which?")]
        self.run_evaluation(tasks, "--only=ambiguous", "--sample=1")
        self.assertEqual(list(self.read_verdicts()), [10])
        self.run_evaluation(tasks[-2:], "--only=unambiguous")
        self.assertEqual(list(self.read_verdicts()), [1])
        self.assertIn("No task matches", self.run_evaluation(tasks[:1], "--only=ambiguous").stderr)

    def test_tasks_with_same_database_run_consecutively(self) -> None:
        task = make_task([], "Which?")
        self.run_evaluation([task, task | {"setup": SETUP + "CREATE TABLE extra(a)"}] * 4)
        parities = [line_number % 2 for line_number in self.read_verdicts()]
        self.assertIn(parities, [[0] * 4 + [1] * 4, [1] * 4 + [0] * 4])

    def test_model_options_are_passed_to_agent(self) -> None:
        tasks = [make_task([], "ECHO seed")]
        self.run_evaluation(tasks, '--model-body={"seed": 42}')
        self.assertEqual(self.read_log()[0]["answer"], "42")
        process = self.run_evaluation(tasks, "--model-profile=invalid")
        self.assertRegex(process.stderr, "The agent did not start.*--model-profile")

    def test_sample_depends_only_on_seed(self) -> None:
        def sample_line_numbers(seed: int) -> list[int]:
            self.run_evaluation([make_task([], "Which?")] * 30, "--sample=3", f"--seed={seed}")
            return list(self.read_verdicts())

        self.assertEqual(len(sample_line_numbers(1)), 3)
        self.assertEqual(sample_line_numbers(1), sample_line_numbers(1))
        self.assertNotEqual(sample_line_numbers(1), sample_line_numbers(2))

    def test_invalid_task_aborts_run(self) -> None:
        cases: list[tuple[TaskFields, str]] = [
            ({"gold": []}, "Line 1 of"),
            ({"setup": SETUP, "request": "Hi", "gold": []}, "KeyError('candidates')"),
            (make_task(["SELEC"], "Hi"), "gold SQL"),
        ]
        for task, message in cases:
            process = self.run_evaluation([task])
            self.assertIn(message, process.stderr)
            self.assertEqual((process.returncode, process.stdout), (1, ""))

    def test_model_server_error_aborts_run(self) -> None:
        self.model.RequestHandlerClass = NotFoundHandler
        process = self.run_evaluation([make_task([], "Which?")])
        self.assertIn("The model did not reply.", process.stderr)
        self.assertEqual((process.returncode, process.stdout), (1, ""))


class TaskFileTest(EvaluationTestCase):
    def test_every_gold_script_is_scored_as_right(self) -> None:
        tasks = load_tasks("demo.jsonl") + load_tasks("messy.jsonl")
        cases = [("right", script_task(task, gold)) for task in tasks for gold in task["gold"]]
        cases += [("right", script_task(task)) for task in tasks if not task["gold"]]
        self.assert_verdicts(cases)

    def test_every_naive_script_executes_and_is_scored_as_wrong(self) -> None:
        tasks = [script_task(task, task["naive"]) for task in load_tasks("messy.jsonl")]
        self.run_evaluation(tasks)
        entries = self.read_log()
        self.assertEqual(len(entries), len(tasks))
        for entry in entries:
            with self.subTest(entry["task"]):
                step = entry["steps"][0]
                if "error" in step:  # The SQL is valid, but the server stops this mistake.
                    self.assertIn("do not compare correctly with date text", step["result"])
                self.assertIn(entry["verdict"], ["wrong rows", "wrong database"])


if __name__ == "__main__":
    unittest.main()
