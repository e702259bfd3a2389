/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* --dry-run and --try, which each command that makes a generation takes. */
#pragma once

#include <argp.h>

/* An argp child whose input is a struct load_request. */
extern const struct argp trial_argp;

/* That and outcome_argp, for a command that has no other children. */
extern const struct argp_child trial_children[];
