/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A key as a log or a proxy writes it, and as the library takes it. */
#pragma once

#include <stdint.h>

#include "filter/flow.h"
#include "uapi/bloomwall.h"

/* As key_parse(), but an address may have brackets, and a @port, which is else 0. */
const char *logged_key_parse(const char *text, size_t length, struct bw_flow *flow, uint16_t *port);

struct bloomwall_key key_from_flow(const struct bw_flow *flow);
