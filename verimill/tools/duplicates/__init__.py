"""Near-duplicate images (`images.ImageIndex`) and questions (`questions.QuestionIndex`)."""
