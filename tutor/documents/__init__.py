"""Drafts as files: reading .txt, .docx, .odt, .rtf and .pdf, and writing .docx."""
