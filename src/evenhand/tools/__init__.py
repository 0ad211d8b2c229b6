"""A folder for each tool: its mathematics, wording, charts, public function, estimator and command."""
