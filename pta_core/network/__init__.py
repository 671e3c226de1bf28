"""Load, check, edit and export metabolic models. The only importer of cobra."""
