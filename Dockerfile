# The provisioner's image, for those who build with Docker or buildah. `karpctl image build` needs neither.

ARG BASE_IMAGE=public.ecr.aws/docker/library/node:24-alpine
# The image that bundles the controller. It needs a shell and npm, which BASE_IMAGE does not.
ARG BUILD_IMAGE=${BASE_IMAGE}

FROM --platform=$BUILDPLATFORM ${BUILD_IMAGE} AS build
WORKDIR /karpctl
COPY package.json package-lock.json ./
# Leaves out the largest packages that the controller does not use.
RUN for name in @cdktf/provider-aws @cdktf/provider-helm cdktf @grpc/grpc-js @grpc/proto-loader \
      eslint prettier typescript typescript-eslint vitest; do \
      keys="$keys dependencies.$name devDependencies.$name"; \
    done && npm pkg delete $keys && npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts/build-provisioner.ts scripts/
COPY src src
RUN node --import tsx scripts/build-provisioner.ts

FROM ${BASE_IMAGE}
COPY --from=build /karpctl/dist/provisioner.mjs /app/provisioner.mjs
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["node", "--optimize-for-size", "/app/provisioner.mjs"]
