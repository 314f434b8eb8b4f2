/* Runs examples/resnet.mlir on a made-up image, and prints the scores. First: mlopt resnet.mlir --emit-c=resnet.c */
#include <stdio.h>

#include "resnet.h"

static _Alignas(RESNET_MAIN_ARENA_ALIGNMENT) unsigned char arena[RESNET_MAIN_ARENA_BYTES];
static float image[RESNET_MAIN_INPUT0_COUNT], scores[RESNET_MAIN_OUTPUT0_COUNT];

int main(void) {
  for (int pixel = 0; pixel < RESNET_MAIN_INPUT0_COUNT; ++pixel) image[pixel] = (float)(pixel % 7 - 3);
  const int status = resnet_main(image, scores, arena);
  for (int label = 0; label < RESNET_MAIN_OUTPUT0_COUNT; ++label) printf("%.4f ", scores[label]);
  printf("\n");
  return status;
}
