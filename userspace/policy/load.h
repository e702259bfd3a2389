/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The plan for lists that the operator names on the command line. */
#pragma once

#include "base/error.h"
#include "policy/change.h"

/* Runs @change with the lists or the filter file of its request, or with neither. */
int load_change(struct change *change, struct error *error);

/* The image of @request's lists or filter file, with its allowlist and this host's spared set. */
int load_preview(const struct load_request *request, struct image *image, struct error *error);
