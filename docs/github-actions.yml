# Copy to .github/workflows/. Set the variable COMPARATOR_REPOSITORY to the git URL of your copy of comparator.
name: Promote a model

on:
  workflow_dispatch:
    inputs:
      version:
        description: The version of the model to judge
        required: true

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install "git+$REPOSITORY"
        env:
          REPOSITORY: ${{ vars.COMPARATOR_REPOSITORY }}
      - name: Judge, and promote on a pass
        run: >-
          comparator gate models:/grader@champion "models:/grader/$VERSION"
          --policy gate.yaml --promote --out verdict --format markdown >> "$GITHUB_STEP_SUMMARY"
        env:
          VERSION: ${{ inputs.version }}
          MLFLOW_TRACKING_URI: ${{ vars.MLFLOW_TRACKING_URI }}
          MLFLOW_TRACKING_USERNAME: ${{ secrets.MLFLOW_TRACKING_USERNAME }}
          MLFLOW_TRACKING_PASSWORD: ${{ secrets.MLFLOW_TRACKING_PASSWORD }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: verdict
          path: verdict
