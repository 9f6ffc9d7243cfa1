ref:
  as: gather-mustread
  from: mustread # an image of yours that holds oc and mustread
  commands: gather-mustread-commands.sh
  optional_on_success: true
  best_effort: true
  timeout: 20m
  resources:
    requests:
      cpu: 300m
      memory: 400Mi
  env:
  - name: MUSTREAD_JUNIT_SUITE
    default: mustread
    documentation: The name of the JUnit suite. Sippy imports only the suites that it lists.
  documentation: Names what went wrong with the cluster's pods, with the lines that prove it.
