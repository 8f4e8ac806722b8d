site_name: tincry
theme: readthedocs
exclude_docs: "*.py"
validation:
  anchors: warn
nav:
  - index.md
  - Tutorials:
      - tutorials/which-mechanism.md
      - tutorials/which-stage.md
      - tutorials/where.md
      - tutorials/series.md
      - tutorials/python.md
  - The app:
      - app/index.md
      - app/open.md
      - app/specimens-and-load.md
      - app/sensors.md
      - app/threshold.md
      - app/explore.md
      - app/events.md
      - app/teach.md
      - app/publish.md
      - app/watch.md
  - Guides:
      - guides/hits.md
      - guides/load.md
      - guides/specimens.md
      - guides/series.md
      - guides/cycles.md
      - guides/report.md
      - guides/figures.md
      - guides/clustering.md
      - guides/path.md
      - guides/comparing.md
      - guides/models.md
      - guides/cnn.md
      - guides/location.md
      - guides/structures.md
      - guides/calibration.md
      - guides/maps.md
      - guides/waves.md
      - guides/indices.md
      - guides/watch.md
      - guides/scale.md
      - guides/side-tables.md
      - guides/simulator.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/formats.md
      - reference/recipes.md
      - reference/columns.md
      - reference/features.md
      - reference/clusterers.md
      - reference/run-folder.md
      - reference/measurements.md
      - reference/papers.md
      - reference/architecture.md
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
