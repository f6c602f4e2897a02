"""The practice library's labels, and every lesson on the learner's own files."""

import subprocess
import sys

import pytest

from coursekit import catalogue
from rag_lessons.kit.library import practice_library

LESSONS = [lesson for lesson in catalogue.lessons() if lesson.course.key == "rag"]
FACTS = ["叉车充电间位于一楼东南角，充电前应先擦干插头。", "客户参观须提前两个工作日登记，由客服全程陪同。"]


def test_every_label_quotes_its_document_once_and_holds_its_answer():
    library = practice_library()
    texts = {document.name: document.text for document in library.documents}
    for question in library.questions:
        assert bool(question.evidence) == (question.kind != "absent"), question.id
        for label, answer in zip(question.evidence, question.answers, strict=True):
            assert texts[label.document].count(label.quote) == 1 and answer in label.quote, question.id


def test_the_three_sets_share_no_question_and_each_has_every_kind():
    library = practice_library()
    sets = [library.training, library.development, library.held_out]
    assert len({(each.earlier, each.text) for questions in sets for each in questions}) == len(library.questions)
    assert all(len({(each.kind, each.language) for each in questions}) == 16 for questions in sets)


@pytest.fixture
def own(tmp_path):
    folder = tmp_path / "我的 文档"
    folder.mkdir()
    (folder / "手册.txt").write_bytes("\r\n\r\n".join(FACTS).encode("gbk"))
    doors = "".join(
        f"<p>Door {number} of the freezer stays shut until the truck has docked.</p>" for number in range(8)
    )
    (folder / "doors.html").write_text(f"<h1>Doors</h1>{doors}", "utf-16")
    (folder / "broken.pdf").write_bytes(b"%PDF-1.4 nothing")
    return folder


def run(lesson, *flags):
    return subprocess.run([sys.executable, lesson.folder / "code.py", *flags], capture_output=True, encoding="utf-8")


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.id)
def test_a_lesson_runs_on_the_learners_files_and_answers_their_question(lesson, own):
    done = run(lesson, "--docs", own, "--ask", "叉车在哪里充电")
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    assert "Not read" in done.stderr and "flatters keywords" in done.stderr
    found = done.stdout.partition("== Your question ==")[2]
    assert ("nothing was found" if lesson is LESSONS[0] else "手册.txt") in found or lesson.id == "rag/03"


def test_the_neural_models_are_used_with_local(own, with_models):
    done = run(LESSONS[4], "--docs", own, "--local", "--ask", "Where are forklifts charged?")
    assert "04 + cross-encoder" in done.stdout and "1. 手册.txt: 叉车" in done.stdout, done.stderr


def labelled(quote, text='"Which door?"'):
    return f'[[question]]\ntext = {text}\nevidence = [{{ document = "doors.html", quote = "{quote}" }}]\n'


def test_the_learners_own_questions_are_used(own):
    (own / "questions.toml").write_text(
        "".join(labelled(f"Door {n} of", f'"门 door {n}?"') for n in range(5)), "utf-16"
    )
    done = run(LESSONS[1], "--docs", own)
    assert "2 questions" in done.stdout and "flatters" not in done.stderr


@pytest.mark.parametrize(
    ("questions", "cause"),
    [
        (labelled("Door 99"), "does not say 'Door 99'"),
        (labelled("Door 1", text="7"), "question's text"),
        ("[[question]]\ntext = ", "questions.toml"),
        (labelled("Door 1") + "colour = 1", "colour"),
        (labelled("Door 1"), "fewer than 5"),
    ],
)
def test_bad_questions_are_explained(own, questions, cause):
    (own / "questions.toml").write_text(questions, "utf-8")
    done = run(LESSONS[0], "--docs", own)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr


def test_a_missing_or_huge_folder_is_refused(own):
    assert "needs a folder" in run(LESSONS[0], "--docs", own / "nothing").stderr
    (own / "huge.txt").write_text("A sentence of some length.\n\n" * 20_000)
    assert "characters at most" in run(LESSONS[0], "--docs", own).stderr
