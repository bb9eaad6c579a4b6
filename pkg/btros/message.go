package btros

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/btexec/btexec/internal/runtime/causes"
	"github.com/btexec/btexec/pkg/bt"
	"github.com/btexec/btexec/pkg/rosmsg"
	"github.com/btexec/btexec/pkg/script"
)

// fits returns why the Go type M cannot stand for a ROS type, or nil. A misspelt field would
// otherwise read as zero for ever, which for an e-stop means "not pressed".
func fits[M any](t *rosmsg.Type) error {
	if err := checkNames(reflect.TypeFor[M](), t); err != nil {
		return err
	}
	_, err := t.Marshal(nil, new(M))
	return err
}

// standsForAll reports whether a Go type is matched with a message as a whole, and not field by field.
func standsForAll(goType reflect.Type) bool {
	return goType.Kind() != reflect.Struct || goType == reflect.TypeFor[script.Value]() || goType == reflect.TypeFor[time.Time]()
}

func checkNames(goType reflect.Type, t *rosmsg.Type) error {
	for goType.Kind() == reflect.Slice || goType.Kind() == reflect.Array {
		goType = goType.Elem()
	}
	if t == nil || standsForAll(goType) {
		return nil
	}
	for goField := range goType.Fields() {
		i := slices.IndexFunc(t.Fields, func(f rosmsg.Field) bool { return f.Matches(goField) })
		switch {
		case i >= 0:
			if err := checkNames(goField.Type, t.Fields[i].Type); err != nil {
				return err
			}
		case goField.Tag.Get("ros") == "optional" || goField.Name == "_":
		case !goField.IsExported():
			return fmt.Errorf("the Go field %s is not exported, so it cannot hold a field of %s", goField.Name, t.Name)
		default:
			return fmt.Errorf("%s has no field for the Go field %s; it has %s", t.Name, goField.Name, strings.Join(t.Shape.Fields, ", "))
		}
	}
	return nil
}

// notANumber returns the name of a field of a struct that holds NaN, or "". It does not look into
// lists, where NaN is how a scan marks a beam with no echo.
func notANumber(v reflect.Value) string {
	if standsForAll(v.Type()) {
		return ""
	}
	for i := range v.NumField() {
		field := v.Field(i)
		if field.CanFloat() && math.IsNaN(field.Float()) {
			return v.Type().Field(i).Name
		}
		if inner := notANumber(field); inner != "" {
			return v.Type().Field(i).Name + "." + inner
		}
	}
	return ""
}

// encode returns a message's payload, in a new buffer of at least a size, or aborts the tick.
func encode[M any](n *bt.Node, t *rosmsg.Type, message M, size int) []byte {
	if field := notANumber(reflect.ValueOf(&message).Elem()); field != "" {
		n.Abort(&causes.UnknownError{Cause: field + " is NaN"})
	}
	payload, err := t.Marshal(make([]byte, 0, size), &message)
	if err != nil {
		n.Abort(err)
	}
	return payload
}

// hasField reports whether M is a struct with a field of some name.
func hasField[M any](name string) bool {
	goType := reflect.TypeFor[M]()
	if goType.Kind() != reflect.Struct {
		return false
	}
	_, ok := goType.FieldByName(name)
	return ok
}
