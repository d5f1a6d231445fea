"""Stands in for a `llama-server` program. It passes calls on to a fake endpoint."""

import asyncio
import json
import os
import sys
from pathlib import Path


def install_program(
    folder, device="BLAS: MKL", instructions="SSE3 = 1", broken=False, endpoint_port=0
):
    program = folder / "llama-server"
    build = (device, instructions, broken, endpoint_port)
    program.write_text(
        f"#!{sys.executable}\nimport runpy\nrunpy.run_path({__file__!r})['main'](*{build!r})\n"
    )
    program.chmod(0o700)
    return program


def main(device, instructions, broken, endpoint_port):
    if "--list-devices" in sys.argv:
        print(f"Available devices:\n  {device} (8000 MiB, 7000 MiB free)")
    elif os.devnull in sys.argv or broken:
        sys.exit(f"system_info: n_threads = 2 | CPU : {instructions}")
    else:
        Path(f"{sys.argv[0]}.json").write_text(json.dumps([sys.argv, os.environ["LLAMA_API_KEY"]]))
        asyncio.run(_serve(int(sys.argv[sys.argv.index("--port") + 1]), endpoint_port))


async def _serve(port, endpoint_port):
    async def answer(reader, writer):
        if b"/health" in (line := await reader.readline()):
            await reader.readuntil(b"\r\n\r\n")
            writer.write(b"HTTP/1.0 200 OK\r\n\r\n")
            writer.close()
        else:
            from_endpoint, to_endpoint = await asyncio.open_connection("127.0.0.1", endpoint_port)
            to_endpoint.write(line)
            await asyncio.gather(_copy(reader, to_endpoint), _copy(from_endpoint, writer))

    await (await asyncio.start_server(answer, "127.0.0.1", port)).serve_forever()


async def _copy(reader, writer):
    try:
        while data := await reader.read(65536):
            writer.write(data)
    finally:
        writer.close()
