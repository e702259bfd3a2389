/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What tc.h does on kernels before tcx: cls_bpf filters under a clsact or ingress qdisc. */
#pragma once

#include <errno.h>

#include "base/error.h"
#include "links/tc.h"

/* Two errors of clsact_attach(). */
#define CLSACT_INGRESS_ONLY EMEDIUMTYPE /* the interface's qdisc is `ingress` */
#define CLSACT_ABSENT ENOPKG		/* the kernel lacks the qdisc or the classifier */

int clsact_read(const struct vec *indexes, struct vec *programs, struct error *error);

/* Attaches at the hook in @attached, and sets its handle and priority. */
int clsact_attach(int program, struct tc_program *attached, struct error *error);
int clsact_replace(const struct tc_program *old, int program);

/* A qdisc that clsact_attach() made goes with the last filter. */
int clsact_detach(const struct tc_program *attached, struct error *error);
