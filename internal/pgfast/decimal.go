package pgfast

import (
	"encoding/binary"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/shopspring/decimal"
)

// A numeric is a header, and digits in base 10,000 that align with the point.
const (
	base       = 10_000
	baseDigits = 4
	negative   = 0x4000
	// Up to these sizes a value fits an int64, aligned; others take pgx's way.
	mostDecimalDigits = 15
	mostBaseDigits    = 4
	mostScale         = 1000
)

var powersOfTen = [...]int64{1, 10, 100, 1000}

// Register lets numeric and its array take and give decimal.Decimal directly,
// rather than through text and big integers.
func Register(types *pgtype.Map) {
	numeric := &pgtype.Type{Name: "numeric", OID: pgtype.NumericOID, Codec: codec{}}
	types.RegisterType(numeric)
	types.RegisterType(&pgtype.Type{Name: "_numeric", OID: pgtype.NumericArrayOID, Codec: &pgtype.ArrayCodec{ElementType: numeric}})
	// For unprepared statements, where pgx knows a parameter only by its Go type.
	types.RegisterDefaultPgType([]decimal.Decimal(nil), "_numeric")
	types.RegisterDefaultPgType([]*decimal.Decimal(nil), "_numeric")
}

type codec struct{ pgtype.NumericCodec }

func (c codec) PlanEncode(types *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	switch value.(type) {
	case decimal.Decimal, *decimal.Decimal:
		return encoder{c.NumericCodec.PlanEncode(types, oid, format, pgtype.Numeric{}), format == pgtype.BinaryFormatCode}
	}
	return c.NumericCodec.PlanEncode(types, oid, format, value)
}

func (c codec) PlanScan(types *pgtype.Map, oid uint32, format int16, target any) pgtype.ScanPlan {
	switch target.(type) {
	case *decimal.Decimal, **decimal.Decimal:
		if format == pgtype.BinaryFormatCode {
			return scanner{c.NumericCodec.PlanScan(types, oid, format, &pgtype.Numeric{})}
		}
	}
	return c.NumericCodec.PlanScan(types, oid, format, target)
}

// encoder also serves the text format, where a decimal's own text would drop trailing zeros.
type encoder struct {
	general pgtype.EncodePlan
	binary  bool
}

func (e encoder) Encode(value any, buf []byte) ([]byte, error) {
	number, ok := value.(*decimal.Decimal)
	if copied, isValue := value.(decimal.Decimal); isValue {
		number, ok = &copied, true
	}
	if !ok || number == nil {
		return nil, nil
	}
	if e.binary {
		if filled := appendShort(buf, *number); filled != nil {
			return filled, nil
		}
	}
	return e.general.Encode(pgtype.Numeric{Int: number.Coefficient(), Exp: number.Exponent(), Valid: true}, buf)
}

// appendShort returns nil for a number that is not short.
func appendShort(buf []byte, number decimal.Decimal) []byte {
	scale := -int(number.Exponent())
	if scale < 0 || scale > mostScale || number.NumDigits() > mostDecimalDigits {
		return nil
	}
	fractionDigits := (scale + baseDigits - 1) / baseDigits
	aligned, sign := number.CoefficientInt64()*powersOfTen[fractionDigits*baseDigits-scale], 0
	if aligned < 0 {
		aligned, sign = -aligned, negative
	}
	var digits [mostBaseDigits + 1]uint16
	first := len(digits)
	for ; aligned > 0; aligned /= base {
		first--
		digits[first] = uint16(aligned % base)
	}
	count := len(digits) - first
	for _, field := range [...]int{count, count - fractionDigits - 1, sign, scale} {
		buf = binary.BigEndian.AppendUint16(buf, uint16(field))
	}
	for _, digit := range digits[first:] {
		buf = binary.BigEndian.AppendUint16(buf, digit)
	}
	return buf
}

type scanner struct{ general pgtype.ScanPlan }

func (s scanner) Scan(src []byte, target any) error {
	number, _ := target.(*decimal.Decimal)
	if nullable, ok := target.(**decimal.Decimal); ok {
		if *nullable = nil; src == nil {
			return nil
		}
		number = new(decimal.Decimal)
		*nullable = number
	}
	if short, ok := readShort(src); ok {
		*number = short
		return nil
	}
	var numeric pgtype.Numeric
	if err := s.general.Scan(src, &numeric); err != nil {
		return err
	}
	// Decimal has its own words for NULL, NaN and infinity.
	text, err := numeric.Value()
	if err != nil {
		return err
	}
	return number.Scan(text)
}

func readShort(src []byte) (decimal.Decimal, bool) {
	const header = 4
	if len(src) < 2*header {
		return decimal.Decimal{}, false
	}
	field := func(i int) int { return int(int16(binary.BigEndian.Uint16(src[2*i:]))) }
	count, weight, sign, scale := field(0), field(1), field(2), field(3)
	fractionDigits := (scale + baseDigits - 1) / baseDigits
	// Postgres leaves out the zero digits at the end.
	width := weight + 1 + fractionDigits
	if len(src) != 2*(header+count) || (sign != 0 && sign != negative) || scale < 0 || width > mostBaseDigits || count > width {
		return decimal.Decimal{}, false
	}
	var aligned int64
	for i := range width {
		if aligned *= base; i < count {
			aligned += int64(field(header + i))
		}
	}
	if sign == negative {
		aligned = -aligned
	}
	return decimal.New(aligned/powersOfTen[fractionDigits*baseDigits-scale], int32(-scale)), true
}
