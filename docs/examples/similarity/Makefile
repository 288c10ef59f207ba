PROGRAM = similarity
MODEL = elements
KERNEL = propagate
include ../common/rules.mk
