"""TheAgentCompany's own tasks, run from their folders and scored by their own graders."""
