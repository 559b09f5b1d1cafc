"""Which of ECR's nine emotions a line shows. The labels are a model's, not people's."""
