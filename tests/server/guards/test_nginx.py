"""The recipe in docs/reference/deploying.md, run as it is written."""

import re
import shlex
import socket
import ssl
import subprocess
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import httpx2
import openai
import pytest
from server_process import ServerProcess, eventually

PAGE = (Path(__file__).parents[3] / "docs" / "reference" / "deploying.md").read_text()
KEY, NAME, SITE = "a-key-for-tests", "chat.example.com", "https://www.example.com"
RATE = 20


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def configuration(folder, port, upstream):
    recipe = block("nginx")
    for old, new in [
        ("listen 443", f"listen 127.0.0.1:{port}"),
        ("127.0.0.1:8000", upstream),
        (f"/etc/ssl/{NAME}", str(folder)),
    ]:
        assert old in recipe
        recipe = recipe.replace(old, new)
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};\n" for kind in kinds)
    return (
        f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
        f"http {{\naccess_log off;\n{scratch}{recipe}}}\n"
    )


def make_certificate(folder):
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
    command += f" -subj /CN={NAME} -addext subjectAltName=IP:127.0.0.1"
    command += " -keyout privkey.pem -out fullchain.pem"
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def visitor(nginx, tmp_path_factory, small_shop):
    """Gives a client of the proxy, which connects from one of loopback's addresses."""
    folder = tmp_path_factory.mktemp("nginx")
    make_certificate(folder)
    trusting = ssl.create_default_context(cafile=folder / "fullchain.pem")
    flags = shlex.split(block("sh").partition("serve catalog.csv")[2].replace("\\\n", ""))
    flags += "--port", "0", "--rate-limit", str(RATE)
    with ServerProcess(folder, small_shop, *flags, env={"SHELFTALK_SERVER_KEY": KEY}) as server:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (folder / "nginx.conf").write_text(configuration(folder, port, urlsplit(server.url).netloc))

        def client(source, **headers):
            return httpx2.Client(
                base_url=f"https://127.0.0.1:{port}/shop/",
                headers={"Host": NAME, **headers},
                transport=httpx2.HTTPTransport(verify=trusting, local_address=source),
                trust_env=False,
                timeout=60,
            )

        command = [nginx, "-p", folder, "-c", "nginx.conf", "-e", "errors.log"]
        with subprocess.Popen(command) as proxy:
            try:
                # nginx writes the file once it listens.
                eventually(lambda: (folder / "pid").exists() or proxy.poll() is not None)
                assert proxy.poll() is None, (folder / "errors.log").read_text()
                yield client
            finally:
                proxy.terminate()


def test_the_page_and_its_files_load_under_the_prefix(visitor):
    with visitor("127.0.0.1") as client:
        page = client.get("")
        assert "Content-Security-Policy" in page.headers
        assert "Strict-Transport-Security" in page.headers
        files = re.findall(r'(?:src|href)="([^"#:]+)"', page.text)
        statuses = {client.get(urljoin(str(page.url), file)).status_code for file in files}
        assert statuses == {200}
        assert client.get("healthz").status_code == 200
        assert client.get("metrics", headers={"Authorization": f"Bearer {KEY}"}).status_code == 404
        assert client.get("", headers={"Host": "other.example"}).status_code == 403


@pytest.mark.parametrize(
    "headers", [{"Origin": SITE}, {"Origin": f"https://{NAME}", "Authorization": f"Bearer {KEY}"}]
)
def test_the_embed_and_the_page_hold_a_conversation(visitor, headers):
    with visitor("127.0.0.2", **headers) as client:
        path = f"api/conversations/{client.post('api/conversations').json()['id']}"
        assert client.post(f"{path}/messages", json={"text": "a coat"}).json()["items"]
        assert len(client.get(path).json()["turns"]) == 2


def test_a_reply_streams(visitor):
    with visitor("127.0.0.3") as http:
        client = openai.OpenAI(base_url=f"{http.base_url}v1", api_key=KEY, http_client=http)
        messages = [{"role": "user", "content": "a coat"}]
        chunks = client.chat.completions.create(model="shelftalk", messages=messages, stream=True)
        assert "Rain Jacket" in "".join(chunk.choices[0].delta.content or "" for chunk in chunks)


def test_visitors_are_limited_apart_whatever_they_claim_to_be(visitor):
    with visitor("127.0.0.4", Origin=SITE) as greedy, visitor("127.0.0.5", Origin=SITE) as other:
        claims = ({"X-Forwarded-For": f"192.0.2.{number}"} for number in range(2 * RATE))
        statuses = [greedy.get("api/catalog", headers=claim).status_code for claim in claims]
        assert statuses[:RATE] == [200] * RATE and 429 in statuses
        assert other.get("api/catalog").status_code == 200
