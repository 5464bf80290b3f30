/* The kinds of value and of predefined operation that the kernels know. */
#pragma once

typedef enum {
    ELEMENT_OTHER,
    ELEMENT_INT8,
    ELEMENT_INT16,
    ELEMENT_INT32,
    ELEMENT_INT64,
    ELEMENT_UINT8,
    ELEMENT_UINT16,
    ELEMENT_UINT32,
    ELEMENT_UINT64,
    ELEMENT_FORTRAN_LOGICAL, /* it has no kernels: only the library knows the value of .TRUE. */
    ELEMENT_SHORT_INT,
    ELEMENT_INT_INT,
    ELEMENT_LONG_INT,
    ELEMENT_FLOAT, /* from here on, the order of folding can change the bits */
    ELEMENT_DOUBLE,
    ELEMENT_LONG_DOUBLE,
    ELEMENT_FLOAT_COMPLEX,
    ELEMENT_DOUBLE_COMPLEX,
    ELEMENT_LONG_DOUBLE_COMPLEX,
    ELEMENT_FLOAT_INT,
    ELEMENT_DOUBLE_INT,
    ELEMENT_LONG_DOUBLE_INT,
    ELEMENT_FLOAT_FLOAT,
    ELEMENT_DOUBLE_DOUBLE,
    ELEMENT_COUNT
} Element;

typedef enum {
    OPERATOR_SUM,
    OPERATOR_MAX,
    OPERATOR_MIN,
    OPERATOR_PROD,
    OPERATOR_LAND,
    OPERATOR_LOR,
    OPERATOR_LXOR,
    OPERATOR_BAND,
    OPERATOR_BOR,
    OPERATOR_BXOR,
    OPERATOR_MAXLOC,
    OPERATOR_MINLOC,
    OPERATOR_COUNT /* also stands for a user's operation */
} Operator;
