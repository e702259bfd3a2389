/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The perfect hash of a few IPv4 hosts: see struct bw_host4_slot. */
#pragma once

#include "image/image.h"

/* With more Bloom words, the slots would outgrow the second-level cache, and lanes are quicker. */
#define PILOTS_MAX 10000

/* @hosts are struct host4_key that all differ. The image's Bloom filter has its size. */
void pilots_write(const struct vec *hosts, struct image *image);

uint64_t pilots_lines(uint64_t hosts, uint64_t pilots);
