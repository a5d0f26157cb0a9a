"""What options and settings call each role. Every pytest start imports this, so it imports nothing."""

ROLE_WORDS = {"agent": "agent", "colleagues": "npc", "judge": "grader"}
MODEL_OPTIONS = {"agent": "--tac-model", "colleagues": "--tac-npc-model", "judge": "--tac-grader-model"}
