repo:
  namespace: dftracer_kit
  api: v2.0
