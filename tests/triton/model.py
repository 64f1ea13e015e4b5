"""A Triton backend that runs a model folder's model.onnx. See install.sh."""

from pathlib import Path

import onnxruntime
import triton_python_backend_utils as triton


class TritonPythonModel:
    def initialize(self, args):
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        path = Path(args["model_repository"], args["model_version"], "model.onnx")
        self.session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])

    def execute(self, requests):
        return [self.answer(request) for request in requests]

    def answer(self, request):
        outputs = self.session.run(None, {each.name(): each.as_numpy() for each in request.inputs()})
        names = [each.name for each in self.session.get_outputs()]
        return triton.InferenceResponse([triton.Tensor(*each) for each in zip(names, outputs, strict=True)])
