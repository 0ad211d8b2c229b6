"""What would a fix to the model cost?"""
