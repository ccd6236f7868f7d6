# Publishes the course on each push. Once, in the repository's Settings > Pages, set the source
# to "GitHub Actions".
name: Publish

on:
  push:
    branches: [main, master]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages
  cancel-in-progress: false

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "PYTHON_VERSION"
          cache: pip
      - run: python -m pip install -r requirements.txt
      # This fails if a data set can't be had, so practice data is never published.
      - run: lessonproof fetch
      # This fails if course.toml asks for the instructor's edition, which holds every answer.
      - run: lessonproof build --out site
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
