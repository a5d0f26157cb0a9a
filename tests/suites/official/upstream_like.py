"""Small task folders in TheAgentCompany's layout, with a base image of our own."""

from tests.support.mongodump import build_dump

BASE = {
    "eval.py": """
        import argparse, json
        import evaluator

        parser = argparse.ArgumentParser()
        parser.add_argument("--trajectory_path")
        parser.add_argument("--result_path")
        given = parser.parse_args()
        pairs = evaluator.grade(open(given.trajectory_path).read())
        final = {"total": sum(total for total, _ in pairs), "result": sum(result for _, result in pairs)}
        checkpoints = [{"total": total, "result": result} for total, result in pairs]
        final |= getattr(evaluator, "FINAL", {})
        json.dump({"checkpoints": checkpoints, "final_score": final}, open(given.result_path, "w"))
    """,
    "common.py": """
        import os, requests

        def quietly(check):
            try:
                return bool(check())
            except Exception:
                return False

        def chat():
            from rocketchat_API.rocketchat import RocketChat
            return RocketChat("theagentcompany", "theagentcompany", server_url="http://the-agent-company.com:3000")

        def drive(method, path, **options):
            url = f"http://the-agent-company.com:8092/remote.php/webdav/{path}"
            return requests.request(method, url, auth=("theagentcompany", "theagentcompany"), **options)

        def llm_complete(question):
            import litellm
            settings = {name.lower(): os.environ[f"LITELLM_{name}"] for name in ("MODEL", "BASE_URL", "API_KEY")}
            reply = litellm.completion(messages=[{"role": "user", "content": question}], **settings)
            return reply.choices[0].message.content
    """,
}
PERSONAS = '[{"first_name": "Ada", "last_name": "Quill", "occupation": "Archivist"}]'
FROM = "FROM example/base\n"


def task(name, brief, checks, files=None):
    """`checks` is the source of the list of (total, result) pairs that the grader returns."""
    evaluator = f"import os\nfrom common import *\n\ndef grade(trajectory):\n    return {checks}\n"
    contents = {"task.md": brief, "evaluator.py": evaluator, "Dockerfile": FROM, **(files or {})}
    return {f"source/workspaces/tasks/{name}/{path}": content for path, content in contents.items()}


def checkout(*tasks):
    """Files for a `Project`. OPTIONS runs them."""
    return {
        **{f"source/workspaces/base_image/{name}": content for name, content in BASE.items()},
        "source/servers/rocketchat/npc/npc_definition.json": PERSONAS,
        "data/db.dump": build_dump({"ada_quill": ("Ada Quill", "Keeps the archive")}, {"archive": ["ada_quill"]}),
        **{path: content for files in tasks for path, content in files.items()},
    }


OPTIONS = ["--tac-suite=official", "--tac-source", "source", "--tac-source-data", "data", "--tac-network=none"]
