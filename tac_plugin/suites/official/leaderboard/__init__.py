"""TheAgentCompany's result files: writing a run as a submission, and reading a submission as a run."""
