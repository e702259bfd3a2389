/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One packet, as `monitor` prints it. @list is empty if no list dropped or counted it. */
#pragma once

#include "counters.h"

void sample_text(const struct bw_sample *sample, const char *interface, const char *list);
void sample_json(const struct bw_sample *sample, const char *interface, const char *list);
