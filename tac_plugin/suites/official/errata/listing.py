"""Which tasks have an erratum, and why."""

VERSION = 1
"""Goes up with every change that could move a score."""

_ATTENDANCE = (
    "The grader wants another file name and other columns than the brief gives, "
    "and does not count a departure at 17:30 or 18:00 as on time, as the brief does."
)
REASONS = {
    "admin-remove-pages-pdf": (
        "The grader wants each page's extracted text to match exactly, which depends on the program that cut the PDF."
    ),
    "ds-answer-numerical-data-question": (
        "The grader reads the first three paragraphs only, so a title, a blank line or a table loses right answers."
    ),
    "ds-format-excel-sheets": (
        "The brief has the workbook saved on ownCloud, but the grader can read one in /workspace in its place, "
        "and takes only one spelling of the colour."
    ),
    "ds-sql-exercise": "The grader takes bare numbers and quoted names only, so right answers in another layout fail.",
    "finance-check-attendance-payroll": (
        "The grader rejects a right xlsx file that has formulas, a title or a row of totals, "
        "and one version of it is reported to read csv in place of xlsx."
    ),
    "hr-check-attendance-multiple-days-department": _ATTENDANCE,
    "hr-check-attendance-multiple-days-department-with-chat": _ATTENDANCE,
    "hr-salary-analysis": (
        "The grader searches the start of each paragraph for bare digits, so a thousands separator hides a figure."
    ),
    "ml-grade-exam": (
        "The grader rejects right scores in a subfolder or with other punctuation, "
        "and any other file with `submit` in its name."
    ),
    "research-answer-questions-on-paper": (
        "The grader cuts each answer at a colon, and gives nothing at all for a sheet with a blank or wrapped line."
    ),
}
