"""What all pages and JSON routes share: access, forms, assets, security and the size
of a request.
"""
