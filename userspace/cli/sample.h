/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One packet, as `monitor` prints it. @name is that of the list or limit that took it, or empty. */
#pragma once

#include "counters.h"

void sample_text(const struct bw_sample *sample, const char *interface, const char *name);
void sample_json(const struct bw_sample *sample, const char *interface, const char *name);
