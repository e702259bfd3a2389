/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* --interface, for the commands that say what a packet would meet. */
#pragma once

#include <argp.h>

#include "links/zoning.h"

/* Its input is a struct named_interface. */
extern const struct argp interface_argp;
