"""Signals: quizzes and probes. They inform a report, and never reach the verdict."""
