from urllib.parse import urlsplit

DAV = "/remote.php/webdav"
FILES = "/index.php/apps/files/"
SHARES = "/ocs/v2.php/apps/files_sharing/api/v1/shares"
USERS = "/ocs/v2.php/cloud/users"


def link_path(url):
    """A link without its host, which is never to be resolved."""
    return urlsplit(url).path


def share(http, path, **fields):
    response = http.post(SHARES, params={"format": "json"}, data={"path": path, "shareType": 3, **fields})
    return response.raise_for_status().json()["ocs"]["data"]
