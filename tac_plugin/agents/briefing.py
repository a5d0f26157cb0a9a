"""What an agent is told of a case's services."""

from tac_plugin.agents.base import Assignment


def describe_services(assignment: Assignment) -> str:
    lines = []
    for service in assignment.services:
        logins = [service.login, service.api_login if assignment.tells_api_logins else ""]
        lines.append(f"- {service.name} at {service.url}: {'; '.join(filter(None, logins))}")
    return "\n".join(["The company's services, and your logins:", *lines]) if lines else ""
