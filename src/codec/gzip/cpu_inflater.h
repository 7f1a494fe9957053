/* The inflater that runs on the CPU, each call on its caller's thread. */
#ifndef CODEC_GZIP_CPU_INFLATER_H
#define CODEC_GZIP_CPU_INFLATER_H

#include "codec/gzip/inflater.h"

/* Cheap: it takes no memory until a batch is made. The sizes are granted as asked. */
struct inflater cpu_inflater(struct inflater_sizes sizes);

#endif
