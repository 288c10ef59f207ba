PROGRAM = addition
MODEL = entries
KERNEL = add
include ../common/rules.mk
