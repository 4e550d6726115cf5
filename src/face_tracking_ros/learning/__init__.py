"""Expressions and files: neutral faces, folders of clips, training, enrolment and evaluation."""
