FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/miniplane \
    && /opt/miniplane/bin/pip install --no-cache-dir -c /source/constraints.txt /source

FROM python:3.11-slim
COPY --from=build /opt/miniplane /opt/miniplane
# A new volume takes the owner of the folder that it covers, so the folder is made here.
RUN useradd --uid 10001 --create-home miniplane \
    && install -d -o miniplane /home/miniplane/.miniplane
ENV PATH=/opt/miniplane/bin:$PATH
USER 10001
WORKDIR /home/miniplane
ENTRYPOINT ["miniplane"]
CMD ["--help"]
