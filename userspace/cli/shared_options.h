/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Options that several commands declare. */
#pragma once

#include "base/options.h"
#include "links/zoning.h"
#include "policy/change.h"

void option_json(bool *json);

/* --interface, for the commands that say what a packet would meet. */
void option_interface(struct named_interface *interface);

/* --bits and --hashes. */
void options_approx_size(struct approx_request *approx);

/* --dry-run, --try and those of options_outcome(), for the commands that make a generation. */
void options_change(struct load_request *request);
