"""Drafts as files: reading .txt, .docx and .pdf, and writing .docx."""
