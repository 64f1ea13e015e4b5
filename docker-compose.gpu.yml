# docker compose -f docker-compose.yml -f docker-compose.gpu.yml up
services:
  models:
    environment:
      GATEPOST_TENSORRT: ${GATEPOST_TENSORRT:-false}

  triton:
    # TensorRT's engines. A new volume takes the mode of the image's /var/tmp, which lets Triton's user write.
    volumes: ["engines:/var/tmp"]
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

volumes:
  engines:
