"""Reading tables and charts with OCR and pixels, without a model."""
